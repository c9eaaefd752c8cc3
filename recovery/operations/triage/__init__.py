"""Many sessions at a glance: what each would lose, how soon, and what a model's reading would cost."""
