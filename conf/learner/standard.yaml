# One support vector regressor on all features: Weka's SMOreg with an RBF kernel.
_target_: sts.learners.SupportVectorRegressor
C: 1.0
gamma: 0.01
epsilon: 0.001
scaling: minmax
relative_gamma: false
