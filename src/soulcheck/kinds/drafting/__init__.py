"""Having a model draft tests from a document, for the kinds that do."""
