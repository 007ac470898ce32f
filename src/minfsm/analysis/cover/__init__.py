"""Closed covers, which minimise a machine that leaves some behaviour unspecified.

A class is a set of states that are compatible in pairs. A cover is closed if, for each class
and input, one class holds the successors of all its members. Each class is then one state of a
machine that does all that the original specifies, and the smallest such machine comes from the
smallest closed cover (Paull and Unger). A state may be in several classes.

Sets of states are the bits of an integer. A blank state, which specifies nothing, is in no
class, because every class can stand in for it.
"""
