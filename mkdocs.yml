site_name: merklink
site_dir: build/site
use_directory_urls: false

theme:
  name: material
  font: false # so that the site asks nothing of other hosts
  features: [content.code.copy, navigation.footer, navigation.indexes]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [host]
          options:
            filters: ["!^_"]
            heading_level: 2
            inherited_members: false
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # The anchors that a repository's browser makes, so that one link serves both.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

exclude_docs: |
  *.py
  *.mk
  __pycache__/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
