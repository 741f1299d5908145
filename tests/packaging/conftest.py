import sys
from pathlib import Path

# The build scripts import one another by bare name, as they do when run.
PACKAGING = Path(__file__).parents[2] / "packaging"
sys.path += [str(PACKAGING), str(PACKAGING / "freeze")]
