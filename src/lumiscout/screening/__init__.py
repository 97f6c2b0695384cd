"""Candidates, criteria and ranking: from a wish to a shortlist."""
