# Upload each NAME.mp4 in this folder, with NAME.csv if there is one. Then run the study and print its kappas.
library(httr)

site <- Sys.getenv("GAZEWEB_SITE")
token <- add_headers(Authorization = paste("Bearer", Sys.getenv("GAZEWEB_TOKEN")))

call <- function(method, path, ...) {
  answer <- VERB(method, paste0(site, path), token, ...)
  if (http_error(answer)) stop(content(answer, "text", encoding = "UTF-8"), call. = FALSE)
  answer
}
api <- function(...) paste("/api/v1", ..., sep = "/")
post <- function(path, ...) content(call("POST", path, body = list(...), encode = "json"))

upload <- function(visit, video) {
  size <- add_headers("Upload-Length" = sprintf("%.0f", file.size(video)))
  place <- headers(call("POST", api("visits", visit, "uploads"), size, query = list(name = video)))$location
  file <- file(video, "rb")
  on.exit(close(file))
  sent <- 0
  while (length(piece <- readBin(file, "raw", 16 * 2^20))) {
    offset <- add_headers("Upload-Offset" = sprintf("%.0f", sent))
    call("PATCH", place, offset, content_type("application/offset+octet-stream"), body = piece)
    sent <- sent + length(piece)
  }
}

study <- post(api("studies"), name = "From R")$id
for (video in list.files(pattern = "\\.mp4$")) {
  dyad <- tools::file_path_sans_ext(video)
  visit <- post(api("studies", study, "visits"), dyad = dyad, consent = "analysis")$id # each family's real consent
  upload(visit, video)
  coding <- paste0(dyad, ".csv")
  if (file.exists(coding)) call("POST", api("visits", visit, "codings"), body = list(file = upload_file(coding)))
}

run <- post(api("studies", study, "runs"), method = "default")
while (run$status == "running") {
  Sys.sleep(1)
  run <- content(call("GET", api("runs", run$id)))
}
if (run$status != "done") stop(run$error)

table <- content(call("GET", api("runs", run$id, "reports", "subjects.csv")), "text", encoding = "UTF-8")
subjects <- read.csv(text = sub("^\ufeff", "", table))
print(subjects[c("dyad", "kappa", "coverage")], row.names = FALSE)
