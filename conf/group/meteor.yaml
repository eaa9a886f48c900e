# One-to-one word alignment by form, stem, synonym and paraphrase.
_target_: sts.features.surface.meteor.Meteor
stages: [exact, stem, synonym, paraphrase]
parameters: adequacy
