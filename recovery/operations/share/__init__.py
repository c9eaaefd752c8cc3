"""Write a project's standing points into its repository, for the team."""
