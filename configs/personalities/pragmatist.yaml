# Takes the shortest known way to something that works.
openness: 2
conscientiousness: 3
extraversion: 2
agreeableness: 3
neuroticism: 1
