"""The numbers that affect `auto`'s result. The block model's code has two more: see `toolkit.description.kernels`."""

#: What counts as beyond chance. Noise passes about once in a thousand times.
STANDARD_ERRORS = 3.0
#: With fewer tied pairs, even plain groups often fail a test at that level.
FEWEST_PAIRS = 100
#: Trials, or rewirings, to average over. The error falls with the root, so more gain little.
REPEATS = 8
#: Ties to sample. A mean over so many is good to 0.01; larger networks need fewer splits.
SAMPLE = 10_000
#: The powers of the weights' scores to try: ignored, as they are, and the heaviest nearly alone.
EMPHASES = (0, 1, 2)
#: A slight share. A layer that follows the groups so little is unrelated, and a cell so small beside another a sliver.
SLIGHT = 0.1
#: How much modularity counts beside recurrence, which alone favours two halves or tiny cliques. Chosen on labelled
#: networks, where the mean score is level from 0.5 to 1.
MODULARITY_POWER = 0.75

#: Of the dependence between ties, from 0 to 2, overlaps that are yet to be found cause less than this. Beyond it
#: the search ends, unless layers' own communities take it away.
HOPELESS_DEPENDENCE = 0.5
#: A change of less than this share of the actors, or of the saving, is not worth another round.
NEGLIGIBLE = 0.002
#: The bound on every loop that ends once its changes are negligible.
MOST_ROUNDS = 8
#: The best cut of a community with no parts recovers up to this share of its cost, so such cuts are not tried.
RECOVERED_BY_CHANCE = 0.8
#: The layers that are looked at alone in one step. All of them would make it quadratic.
FEW_LAYERS = 3
#: The share that counts as most. It lies between a group with some turnover and a group beside its half.
MOST = 0.75
