"""The engines that run the optimisers."""
