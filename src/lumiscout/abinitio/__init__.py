"""Band edges from first principles: reading, running and aligning Quantum ESPRESSO and VASP."""

from lumiscout.abinitio.settings import Calculation, Machine

__all__ = ["Calculation", "Machine"]
