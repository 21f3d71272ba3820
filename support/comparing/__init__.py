"""Score classifiers on shared splits, and turn the rows into a paper's tables.

Start at ``comparison.py``. ``support.experiments`` offers the public calls.
"""
