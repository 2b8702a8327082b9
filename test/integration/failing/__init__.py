# SPDX-License-Identifier: LGPL-2.1-or-later
"""Services that fail, with the lines to blame. The labels are model-labelled, and checked against the real unit."""

from .calls import CALLS, NETWORK, PRIVILEGES
from .daemons import DAEMONS, SEVERAL
from .innocent import INNOCENT
from .paths import PATHS
from .setup import IMPLIED, LIMITS, SETUP

CASES = [*PATHS, *CALLS, *NETWORK, *PRIVILEGES, *LIMITS, *SETUP, *IMPLIED, *SEVERAL, *DAEMONS, *INNOCENT]
