"""Implements scikit-learn's estimator protocol without importing scikit-learn.

That import also brings in pandas and most of SciPy, and takes longer than all else in scoring a
pair. A fitted model needs none of it, so feature groups and learners import it only to fit.
"""

from inspect import signature
from typing import Any, Protocol, Self, runtime_checkable


@runtime_checkable
class EstimatorLike(Protocol):
    """Matches both an `Estimator` and a subclass of scikit-learn's `BaseEstimator`."""

    def get_params(self, deep: bool = True) -> dict[str, Any]: ...
    def set_params(self, **params: Any) -> Self: ...
    def __sklearn_tags__(self) -> Any: ...


class Estimator:
    """Stands in for `BaseEstimator`, so that `clone`, pipelines and grid searches accept a class.

    The constructor of a subclass stores each argument, unchanged, as an attribute of that name.
    """

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments by name.

        Args:
            deep: Whether to add the arguments of any nested estimator, as `name__argument`.
        """
        params: dict[str, Any] = {}
        for name in self._defaults():
            value = getattr(self, name)
            if deep and hasattr(value, "get_params") and not isinstance(value, type):
                params |= {f"{name}__{key}": item for key, item in value.get_params().items()}
            params[name] = value
        return params

    def set_params(self, **params: Any) -> Self:
        """Change arguments, which are named as in `get_params`, and return this estimator."""
        known = list(self._defaults())
        # A nested estimator is replaced before its own arguments are set.
        for key in sorted(params, key=lambda key: key.count("__")):
            name, _, nested = key.partition("__")
            if name not in known:
                raise ValueError(
                    f"Invalid parameter {name!r} for estimator {self}. "
                    f"Valid parameters are: {known}."
                )
            if nested:
                getattr(self, name).set_params(**{nested: params[key]})
            else:
                setattr(self, name, params[key])
        return self

    def __repr__(self) -> str:
        defaults, params = self._defaults(), self.get_params(deep=False)
        changed = [f"{k}={v!r}" for k, v in params.items() if repr(v) != repr(defaults.get(k))]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        transformer_tags = TransformerTags() if hasattr(self, "transform") else None
        return Tags(None, TargetTags(required=False), transformer_tags)

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        """Return the default of each argument of the constructor, in alphabetical order."""
        if cls.__init__ is object.__init__:
            return {}
        _self, *arguments = signature(cls.__init__).parameters.values()
        if any(each.kind == each.VAR_POSITIONAL for each in arguments):
            raise RuntimeError(f"{cls.__name__} must name its arguments, and not take *args.")
        named = {each.name: each.default for each in arguments if each.kind != each.VAR_KEYWORD}
        return dict(sorted(named.items()))
