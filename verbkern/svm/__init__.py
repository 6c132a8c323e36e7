"""Support vector machines on any kernel, and the estimators for any trees."""
