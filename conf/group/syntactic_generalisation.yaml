# The weight of the dependency trees' maximal common subtrees.
_target_: sts.features.structure.generalisation.SyntacticGeneralisation
