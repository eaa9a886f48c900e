from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[1] / "notebooks"


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_is_stored_without_outputs_and_runs_without_resources(
    path, workspace, empty_cache, monkeypatch
):
    notebook = nbformat.read(path, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)

    monkeypatch.delenv("STS_MIRROR", raising=False)
    monkeypatch.setenv("IPYTHONDIR", str(workspace / ".ipython"))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": workspace}}).execute()
    assert all(cell.outputs for cell in cells)
