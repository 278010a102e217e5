"""The one modularity optimiser.

`optimiser` holds the public calls, `nulls` the form of a null model and `models` the named ones. `leiden` optimises
any `level` of ties minus a null model by `visiting` its units with the kernels in `moves`. `multislice` states Mucha's
modularity in that form, and `search` finds its maximum by moving `strands` and `sweeping` the layers.
"""
