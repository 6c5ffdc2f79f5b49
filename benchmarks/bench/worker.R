# Times one R program on the folder that peers.py describes. Given only the
# program's name, it prints the version, or nothing if it is not installed.

arguments <- commandArgs(trailingOnly = TRUE)
name <- arguments[1]
scripts <- file.path(
  Sys.getenv("JCGLASSO_SCRIPTS"), c("datajcggm.R", "jcglasso.R")
)
package <- if (name == "jcglasso") "cglasso" else sub(" .*", "", name)
place <- if (name == "jcglasso") Sys.getenv("JCGLASSO_LIBRARY")
if (length(arguments) == 1) {
  found <- nzchar(system.file(package = package, lib.loc = place))
  if (found && (name != "jcglasso" || all(file.exists(scripts)))) {
    cat(if (name == "jcglasso") paste("on", package, ""))
    cat(format(packageVersion(package, lib.loc = place)))
  }
  quit()
}
suppressMessages(library(package, lib.loc = place, character.only = TRUE))
if (name == "jcglasso") for (script in scripts) source(script)

covariance <- function(values) crossprod(values) / nrow(values)
if (endsWith(name, " on cor")) covariance <- stats::cor

# Each program does the timed work, and returns a function that gives one
# network's precision and mean.
programs <- list(
  glassoFast = function(groups, lambdas, limits, tolerance) {
    moments <- covariance(groups[[1]])
    fit <- NULL
    path <- lapply(lambdas[, 1], function(lambda) {
      penalty <- matrix(lambda, nrow(moments), nrow(moments))
      diag(penalty) <- 0
      fit <<- glassoFast::glassoFast(
        moments, penalty, tolerance,
        start = if (is.null(fit)) "cold" else "warm",
        w.init = fit$w, wi.init = fit$wi
      )
      fit$wi
    })
    function(step, k) list(precision = path[[step]])
  },
  huge = function(groups, lambdas, limits, tolerance) {
    moments <- covariance(groups[[1]])
    fit <- huge::huge.glasso(moments, lambdas[, 1], verbose = FALSE)
    function(step, k) list(precision = as.matrix(fit$icov[[step]]))
  },
  JGL = function(groups, lambdas, limits, tolerance) {
    fit <- JGL::JGL(
      groups, "fused", lambdas[1, 1], lambdas[1, 2],
      tol = tolerance, maxiter = 1e5, return.whole.theta = TRUE
    )
    function(step, k) list(precision = fit$theta[[k]])
  },
  cglasso = function(groups, lambdas, limits, tolerance) {
    data <- cglasso::datacggm(groups[[1]], up = limits[1, ])
    fit <- cglasso::cglasso(
      data = data, rho = lambdas[, 1], thr.em = tolerance, maxit.em = 1e6,
      thr.bcd = min(1e-4, 10 * tolerance)
    )
    function(step, k) {
      list(precision = fit$Tht[, , 1, step], mean = fit$B[1, , 1, step])
    }
  },
  jcglasso = function(groups, lambdas, limits, tolerance) {
    # It takes one limit for all groups, so each gene is shifted to end at 0.
    shifted <- lapply(seq_along(groups), function(k) {
      sweep(groups[[k]], 2, limits[k, ])
    })
    fit <- get("jcglasso")(
      data = get("datajcggm")(shifted, up = 0),
      rho = rowSums(lambdas) / length(groups),
      alpha1 = lambdas[1, 1] / sum(lambdas[1, ])
    )
    function(step, k) {
      mean <- fit$B[1, , k, 1, step] + limits[k, ]
      list(precision = fit$Tht[, , k, 1, step], mean = mean)
    }
  },
  omeganet = function(groups, lambdas, limits, tolerance) {
    fit <- omeganet::fit(
      groups[[1]],
      lambda = lambdas[1, 1], margins = "normal", tol = tolerance, threads = 1
    )
    function(step, k) list(precision = as.matrix(coef(fit)))
  }
)

file <- function(part) file.path(arguments[2], part)
doubles <- function(part) {
  readBin(file(part), "double", file.size(file(part)) / 8)
}
tolerance <- as.numeric(arguments[3])
sizes <- doubles("sizes")
values <- matrix(doubles("values"), sum(sizes))
colnames(values) <- paste0("g", seq_len(ncol(values)))
groups <- unname(split.data.frame(values, rep(seq_along(sizes), sizes)))
lambdas <- matrix(doubles("lambdas"), ncol = 2)
limits <- matrix(doubles("limits"), length(sizes))
program <- programs[[sub(" .*", "", name)]]

# R compiles a function by its second call.
few <- lapply(groups, function(group) group[, 1:10])
mild <- matrix(0.05, min(2, nrow(lambdas)), 2) * c(2, 1)
for (i in 1:2) program(few, mild, limits[, 1:10, drop = FALSE], 1e-2)

file.create(file("started"))
times <- numeric()
repeat {
  start <- Sys.time()
  answer <- program(groups, lambdas, limits, tolerance)
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  writeBin(min(times), file("seconds"))
  if (sum(times) >= as.numeric(arguments[4])) break
  if (length(times) >= as.numeric(arguments[5])) break
}

entries <- list()
means <- numeric()
for (step in seq_len(nrow(lambdas))) {
  for (k in seq_along(sizes)) {
    network <- answer(step, k)
    cells <- which(network$precision != 0, arr.ind = TRUE)
    rows <- cbind(step - 1, k - 1, cells - 1, network$precision[cells])
    entries <- c(entries, list(rows))
    means <- c(means, network$mean)
  }
}
writeBin(as.vector(do.call(rbind, entries)), file("precision"))
writeBin(unname(means), file("means"))
