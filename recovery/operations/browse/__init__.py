"""What the review page reads: a page of each list, and one point or session in full. Nothing is kept between calls."""
