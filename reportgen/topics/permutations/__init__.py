"""What do good permutations share?"""
