"""The review page, where a pair's errors are judged one by one beside the alignment and the recording."""
