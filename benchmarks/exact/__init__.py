"""The exact engines: how much they prove and how fast, alone and beside MeMin and DFAMiner."""
