"""The application around the tabs: start-up, the main window, menus, help and the self-test."""
