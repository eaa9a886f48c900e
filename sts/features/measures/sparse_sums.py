"""Dot products of two weighted sums of a sparse matrix's rows, compiled."""

import numpy as np
from numba import njit

from sts.support.arrays import Floats, Ints


@njit(cache=True, nogil=True, fastmath=True)
def sum_products(
    starts: Ints, columns: Ints, values: Floats, rows: Ints, weights: Floats, scratch: Floats
) -> tuple[float, float, float]:
    """a·a, b·b and a·b, where a and b sum `rows` with the two columns of `weights`.

    `scratch` is two rows of zeros as wide as the matrix, and is left so.
    """
    first, second = scratch[0], scratch[1]
    cell_count = 0
    for position, row in enumerate(rows):
        # Unsigned, so that no index has to be checked for counting from the end.
        row_columns = columns[starts[row] : starts[row + 1]].view(np.uint32)
        row_values = values[starts[row] : starts[row + 1]]
        cell_count += len(row_columns)
        for side in range(2):
            weight, sums = weights[position, side], scratch[side]
            if weight:
                for cell in range(len(row_columns)):
                    sums[row_columns[cell]] += weight * row_values[cell]

    first_square = second_square = product = 0.0
    # Sweeping all the columns in order beats revisiting the cells, unless those are few.
    if 4 * cell_count > len(first):
        for column in range(len(first)):
            first_square += first[column] * first[column]
            second_square += second[column] * second[column]
            product += first[column] * second[column]
        scratch[:] = 0.0
    else:
        for row in rows:
            for column in columns[starts[row] : starts[row + 1]]:
                first_square += first[column] * first[column]
                second_square += second[column] * second[column]
                product += first[column] * second[column]
                first[column] = second[column] = 0.0
    return first_square, second_square, product
