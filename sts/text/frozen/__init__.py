"""Holds the rules on which released models depend. What they return must never change.

A saved model has learned from features that these rules computed, and a ready model's recipe makes
its training pairs with them. To improve a rule, write a new one outside this folder.
"""
