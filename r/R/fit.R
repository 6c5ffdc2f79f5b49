# The functions that make a fit, save one, or look at data before one.

fit <- function(data, ..., progress = NULL) {
  checked(list(run("fit", list(data = data, ...), progress)))[[1]]
}

fit_path <- function(data, ..., progress = NULL) {
  checked(run("fit_path", list(data = data, ...), progress))
}

inspect <- function(data, ...) {
  structure(run("inspect", list(data = data, ...)), class = "omeganet_text")
}

cells <- function(data, ...) {
  run("inspect", list(data = data, cells = TRUE, ...))
}

save_fit <- function(fit, folder, no_report = NULL, figure = NULL) {
  run_on(fit, "save", list(folder = folder, no_report = no_report, figure = figure))
  invisible(fit)
}

load_fit <- function(folder) {
  as_fit(run("load", list(folder = folder)))
}

merge_shards <- function(shards) {
  checked(list(run("merge", list(shards = shards))))[[1]]
}

draw <- function(fit, file) {
  writeBin(run_on(fit, "draw", list(name = file)), file)
  invisible(fit)
}

record <- function(fit) {
  run_on(fit, "record")
}

# The state holds the whole fit as bytes, so the object survives `saveRDS` and forked workers.
as_fit <- function(reply) {
  parts <- names(reply)
  fit <- c(reply$tables, reply[parts != "tables" & parts != "state"])
  attr(fit, "state") <- reply$state
  class(fit) <- "omeganet_fit"
  fit
}

checked <- function(replies) {
  warnings <- NULL
  converged <- TRUE
  for (reply in replies) {
    warnings <- c(warnings, reply$warnings)
    converged <- converged && reply$converged
  }
  if (length(warnings) > 0) {
    warn(warnings)
  }
  if (!converged) {
    warn("The fit has not converged: its networks are not certified.", "omeganet_not_converged")
  }
  lapply(replies, as_fit)
}
