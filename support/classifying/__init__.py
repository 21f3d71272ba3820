"""The method behind ``classify`` and ``suggest``: one Gaussian process.

``model`` lists its kernels and trends, and ``method`` runs its steps in order.
"""
