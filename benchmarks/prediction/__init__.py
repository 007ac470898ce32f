"""How well machines predict unseen behaviour, beside AALpy and FlexFringe."""
