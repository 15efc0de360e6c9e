schema_version: 1
project_name: "decisis"
created_at: "2026-12-25T19:43:58.376214+00:00"
git_shared: true
