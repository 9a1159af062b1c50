# Reads the detection histories in this folder. Run: source("load.R", chdir = TRUE)
#
#   unmarked:     frame <- do.call(unmarked::unmarkedFrameOccuComm, for_unmarked(confirmed))
#                 or unmarkedFrameOccuMulti, for a few species: for_unmarked(confirmed, c(1, 2))
#   spOccupancy:  spOccupancy::msPGOcc(~1, ~hours, data = for_spoccupancy(confirmed), ...)
#
# In `confirmed`, 1 means that a person heard it, and a day with only unchecked detections is NA.
# In `detected`, those days are 1, so it holds the model's false alarms.

read_table <- function(name, texts) {
  width <- ncol(read.csv(name, nrows = 1))
  classes <- c(rep("character", texts), rep("numeric", width - texts))
  read.csv(name, check.names = FALSE, encoding = "UTF-8", colClasses = classes)
}

sites <- read_table("sites.csv", 1)
hours <- as.matrix(read_table("hours.csv", 1)[, -1, drop = FALSE])

# An array of species by site by day.
read_history <- function(name) {
  table <- read_table(name, 4)
  species <- unique(table$species)
  y <- array(as.matrix(table[, -(1:4)]), c(nrow(sites), length(species), ncol(hours)))
  y <- aperm(y, c(2, 1, 3))
  dimnames(y) <- list(species, sites$site, colnames(hours))
  y
}

confirmed <- read_history("confirmed.csv")
detected <- read_history("detected.csv")

for_unmarked <- function(y, species = dimnames(y)[[1]]) {
  y <- y[species, , , drop = FALSE]
  each <- lapply(setNames(nm = dimnames(y)[[1]]), function(name) matrix(y[name, , ], nrow(sites)))
  list(y = each, siteCovs = sites[, -1], obsCovs = list(hours = hours))
}

# spOccupancy wants the same days missing for every species, so a day that is NA for one is
# dropped for all. Choose the species first, or check their detections, to lose few days.
for_spoccupancy <- function(y, species = dimnames(y)[[1]]) {
  y <- y[species, , , drop = FALSE]
  missing <- apply(is.na(y), c(2, 3), any)
  y[rep(missing, each = dim(y)[1])] <- NA
  surveyed <- rowSums(!missing) > 0
  list(
    y = y[, surveyed, , drop = FALSE],
    occ.covs = sites[surveyed, -1],
    det.covs = list(hours = replace(hours, missing, NA)[surveyed, , drop = FALSE])
  )
}
