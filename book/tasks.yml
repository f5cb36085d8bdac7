# What a reader may want to do, in their own words, and the page for it. The search puts that page
# first when one line holds every word that the reader typed.
book/manual/building:
  - install, set up and build the book, site or PDF
  - edit or change a chapter, caption or sentence
book/manual/reruns:
  - rerun or repeat a chapter with another, different or new seed or parameters
  - run a chapter or notebook on your data or file
book/manual/recover:
  - recover, impute or estimate exact values from bands, brackets, bins or ranges in a file
book/manual/summarize:
  - summarize banded or grouped data, income brackets, bins or ranges in a table or file
  - estimate the mean, average, median, quantiles, Gini or poverty by region, area or group
book/manual/regress:
  - regress or fit a regression with a banded outcome or predictor in a file
book/manual/published:
  - read a published census table or election returns, wide or long, with totals
book/manual/classify:
  - classify people or predict labels from group shares or proportions in a file
book/manual/crosstab:
  - estimate a cross-table, voter transitions or flows from precinct or district totals
book/manual/audit-bands:
  - audit or check the privacy and risk of a file, data or release with bands
  - choose safe band edges, anonymize and publish
book/manual/audit-groups:
  - audit or check the privacy and risk of a file, data or release with group shares
book/manual/files:
  - read, open, load or import a CSV, Excel, Stata, SPSS or SAS file
book/manual/teaching:
  - teach a course or class, and set, mark or grade homework, assignments or exercises
