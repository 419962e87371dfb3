"""Reports: the PDF, the workbook and the archive, which a job builds and the site keeps."""
