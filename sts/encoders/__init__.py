"""Finds the files of pretrained transformers, and runs them with ONNX Runtime or torch."""

import os

# ONNX Runtime reads this as it starts. Its telemetry stays off unless the user turns it on.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
