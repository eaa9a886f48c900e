"""An SVR on a very wide table: exact while its kernel matrix is small, else on landmark rows."""

from sts.learners.arguments import choice
from sts.learners.scaling import Scaling
from sts.learners.solver import (
    MOST_EXACT_ROWS,
    MOST_KERNEL_ROWS,
    Settings,
    Solution,
    solve_full_rank,
    solve_on_landmarks,
)
from sts.support.arrays import Floats
from sts.support.errors import ConfigError


def is_exact(solver: str, n_rows: int) -> bool:
    """Whether this value of `phase_two_solver` means the whole kernel matrix."""
    choice("phase_two_solver", solver, ("auto", "exact", "landmarks"))
    if solver == "exact" and n_rows > MOST_EXACT_ROWS:
        raise ConfigError(
            f"learner.phase_two_solver=exact takes at most {MOST_EXACT_ROWS:,} rows, and "
            f"{n_rows:,} would need a matrix of {8e-9 * n_rows**2:,.0f} GB. Use auto."
        )
    return solver == "exact" or (solver == "auto" and n_rows <= MOST_KERNEL_ROWS)


def solve_wide(
    table: Floats, scaling: Scaling, y: Floats, settings: Settings, exact: bool, seed: int
) -> Solution:
    """`table` is unscaled and may be float32: for landmarks it is only converted in blocks."""
    if exact:
        return solve_full_rank(scaling.apply(table), y, settings)
    solution = solve_on_landmarks(lambda rows: scaling.apply(table[rows]), y, settings, seed)
    if solution is None:
        raise ConfigError(
            f"Phase two does not converge with C={settings.C:g}. Lower learner.phase_two_C."
        )
    return solution
