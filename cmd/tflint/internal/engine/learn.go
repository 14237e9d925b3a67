package engine

import "context"

// untilLearnt repeats a run for as long as it raises questions that the job's Learn then answers.
// There are only so many names in the files, so that ends.
func untilLearnt[R Result | Plan](ctx context.Context, job *Job, run func(context.Context, *Job) (R, error)) (R, error) {
	for {
		result, err := run(ctx, job)
		if err != nil || job.Learn == nil {
			return result, err
		}
		if learnt, err := job.Learn(ctx); err != nil || !learnt {
			return result, err
		}
	}
}
