"""What is the Pareto front like?"""
