"""The audit's claims, a file for each topic. None calls the code of the analysis."""
