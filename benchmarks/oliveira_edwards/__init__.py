"""Chapter 4 of Oliveira and Edwards (1995), rerun."""
