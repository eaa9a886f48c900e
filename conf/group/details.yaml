# Numbers, dates, names, quotations, negation, opposites and word order, by rule.
_target_: sts.features.alignment.details.Details
