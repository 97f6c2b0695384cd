"""Rebuild the shipped recipe model from the text-mined solid-state syntheses. The fit is seeded.

    lumiscout data fetch recipes-solid-state
    python scripts/rebuild_recipe_model.py

benchmarks/recipe_accuracy.py scores it.
"""

from threadpoolctl import threadpool_limits

from lumiscout.io.files import write_bytes
from lumiscout.planning.learned.model import PATH
from rebuilding.recipes.examples import load_examples
from rebuilding.recipes.fitting import fit_recipe_model


def main() -> None:
    with threadpool_limits(1):  # the order of a sum then does not depend on the number of cores
        write_bytes(PATH, fit_recipe_model(load_examples().frame).to_bytes())
    print(f"Wrote {PATH.name}, {PATH.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
