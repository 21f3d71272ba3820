"""Run first by each kernel of a strict build: a warning about our code is an error.

Such a warning points into a chapter or the package, or announces a change to a call
that we make. Messages about the machine, such as a font cache or an old driver, pass.
"""

import warnings

warnings.filterwarnings("error", module=r"(__main__|support)\b")
warnings.filterwarnings("error", category=FutureWarning)
