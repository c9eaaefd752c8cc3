"""Find points and passages by words, meaning and place."""

import recovery

# Loading the public names first keeps this package from replacing the function `recovery.search`.
dir(recovery)
