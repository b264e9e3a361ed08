-- The kind and name of each artifact. netstore's own sessions take them from the folders.
--
--   SELECT * FROM _stored_names
CREATE VIEW _stored_names AS
SELECT kind, name FROM manifests;
