"""English words that say nothing of a subject. The starter model is built with them."""

STOP_WORDS = frozenset(
    """
    about above after again against all also am an and any are aren as at be because been before being below between
    both but by can cannot could couldn did didn do does doesn doing don during each either else even ever few for from
    further had hadn has hasn have haven having he her here hers herself him himself his how however if in into is isn
    it its itself just ll me might more most much must my myself neither no nor not of on once only onto or other others
    our ours ourselves over own quite rather re really same shall she should shouldn so some such than that the their
    theirs them themselves then there these they this those though through thus to too under until upon ve very was wasn
    we were weren what when where whether which while who whom whose why will with within without would wouldn yet you
    your yours yourself yourselves
    """.split()  # noqa: SIM905
)
