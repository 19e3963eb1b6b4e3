"""What should be changed in an algorithm?"""
