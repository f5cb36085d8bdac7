title: What Coarse Data Reveals
author: the uncoarsen authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", ".*/**", _build, src, tests, benchmarks, training]
bibtex_bibfiles: [book/references.bib]

# uncoarsen.publishing.extension runs the chapters with papermill and supplies their results.
execute:
  execute_notebooks: "off"

# Give the address of your repository to get the source and launch buttons.
repository:
  url: ""
  branch: main

# The LaTeX extension would number the figures a second time.
latex:
  use_jupyterbook_latex: false

parse:
  myst_enable_extensions: [amsmath, colon_fence, dollarmath]

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx-mathjax-offline
    - uncoarsen.publishing.extension
  recursive_update: true
  config:
    language: en
    numfig: false
    smartquotes_action: qe # leaves the dashes of --flags alone
    myst_heading_anchors: 3
    autodoc_typehints: none
    autodoc_default_options:
      members: true
      inherited-members: BaseEstimator,ClassifierMixin,RegressorMixin,TransformerMixin,_MetadataRequester,_SetOutputMixin,tuple
      exclude-members: set_fit_request,set_predict_request,set_predict_proba_request,set_score_request
    autodoc_member_order: bysource
    napoleon_google_docstring: false
    napoleon_use_ivar: true
    strip_signature_backslash: true # keeps the underscore of fitted attributes
    napoleon_use_rtype: false
    default_role: code
    bibtex_default_style: plain
    html_context:
      default_mode: auto
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files: [explore.js]
    html_favicon: book/_static/favicon.svg
    html_theme_options:
      navbar_persistent: []
      navigation_with_keys: false
      use_fullscreen_button: false
