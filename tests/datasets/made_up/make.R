# Made-up files in the layouts of binsmooth and ei.Datasets. Run in this folder: Rscript make.R
county_bins <- data.frame(
  fips = 1001L, households = c(5L, 7L, 2L), bin_min = c(0L, 10000L, 25000L),
  bin_max = c(9999L, 24999L, NA), county = factor("Doña County"), state = factor("Erewhon")
)
county_true <- data.frame(fips = 1001L, mean_true = 17000L, median_true = 14000L, gini_true = 0.4)
save(county_bins, file = "county_bins.rda")
save(county_true, file = "county_true.rda")

tibble <- function(...) {
  structure(data.frame(..., check.names = FALSE), class = c("tbl_df", "tbl", "data.frame"))
}
where <- list(City = c("A", "B", "C"), Address = c("hall", "shut", "school"))
ei_NZ_2017 <- tibble(Number_of_district = 1, District = "Midvale")
ei_NZ_2017$Votes_to_parties <- list(
  tibble(where, Red = c(40, 0, 20), Blue = c(9, 0, 29), Tiny = c(1, 0, 1))
)
ei_NZ_2017$Votes_to_candidates <- list(
  tibble(where, First = c(30, 0, 15), Second = c(10, 0, 30), Third = c(10, 0, 5))
)
ei_NZ_2017$District_cross_votes <- list(tibble(
  `01 Midvale` = c("Red", "Blue", "Tiny"), `First (F) (Red)` = c(44, 1, 0),
  `Second (Blue (B))` = c(4, 35, 1), Third = c(12, 2, 1)
))
save(ei_NZ_2017, file = "ei_NZ_2017.RData")
