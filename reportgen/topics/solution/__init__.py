"""What is the best solution like, and what holds it there?"""
