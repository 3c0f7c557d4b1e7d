executable('write-job', 'write_job.c', dependencies: synthetic)
