"""The five stages of a prediction: models, evidence, levels, verdicts and words."""
