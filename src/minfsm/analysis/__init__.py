"""Algorithms on trees and machines that several engines or commands need."""
