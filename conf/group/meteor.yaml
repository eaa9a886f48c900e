# One-to-one word alignment by form, stem, synonym and paraphrase.
_target_: sts.features.surface.meteor.score.Meteor
stages: [exact, stem, synonym, paraphrase]
parameters: adequacy
