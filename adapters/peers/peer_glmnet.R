# R's glmnet as a solver under test.
source(Sys.getenv("LASSOPROOF_WORKER_R"))
suppressMessages(library(glmnet))

solve <- function(X, y, lam, tol = 1e-20) {
  p <- ncol(X)
  if (p == 1) X <- cbind(X, 0) # glmnet wants two columns
  fit <- glmnet(X, y, lambda = lam, intercept = FALSE, standardize = FALSE, thresh = tol)
  fit$beta[seq_len(p), 1]
}

serve(solve, packageVersion("glmnet"), refusals = "y is constant|zero variance")
