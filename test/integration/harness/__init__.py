# SPDX-License-Identifier: LGPL-2.1-or-later
"""Throwaway containers with a real service manager, and ways to use sandbox-shell in them."""
